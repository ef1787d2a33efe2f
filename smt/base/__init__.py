"""What every layer stands on: compilation, threads, storage and errors."""
