//! The pages of a study, a gene and a patient.

mod clinical;
mod pages;
