"""One renderer for each format. They all read the same Verdict."""
