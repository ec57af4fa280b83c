//! Survival: calibration, and the views and analyses as users meet them.

mod calibration;
mod design;
mod explorer;
mod lung;
mod made_up;
mod prognosis;
