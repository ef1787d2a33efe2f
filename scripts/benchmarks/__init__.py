"""One module for each area. Each lists its measurements, functions of a `Bench`, in PARTS."""
