//! Least squares, Huber regression and dose-response curves.

mod linear;
mod sigmoid;

pub use linear::{Coefficient, Line, huber, huber_test, least_squares, winsorise};
pub use sigmoid::Sigmoid;
