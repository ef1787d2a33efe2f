"""Why a translator said what it said, and what a model holds: as data, text or a page."""
