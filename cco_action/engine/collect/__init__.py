"""The collectors. Each builds a Change: from commits, from the index, or from writes."""
