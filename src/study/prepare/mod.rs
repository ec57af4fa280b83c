//! Filters and transforms that ready a matrix for analysis.
