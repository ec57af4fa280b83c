//! A sample on its way into the study.

#[derive(Clone, Default)]
pub struct Sample {
    /// Distinct within the study.
    pub id: String,
    /// The id in the file, which tables are joined by.
    pub key: String,
    /// The key, until a barcode or a table says more.
    pub patient: String,
    /// In canonical order, before any sample is left out.
    pub place: u32,
    pub cohort: usize,
    pub is_normal: bool,
}
