//! Least squares, robust regression and curve fitting.
