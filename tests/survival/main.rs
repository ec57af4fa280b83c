//! Survival: agreement with R, calibration, and the views and analyses as users meet them.

#[path = "../common/mod.rs"]
mod common;

mod against_r;
mod calibration;
mod explorer;
mod lung;
mod made_up;
mod prognosis;
