//! Headings that a clinician can read, for columns whose names are made for files.

use crate::study::Study;

/// Names that cannot be put into words one part at a time.
const NAMES: [(&str, &str); 24] = [
    ("above_null", "Above chance"),
    ("auc_high", "AUC to"),
    ("auc_low", "AUC from"),
    ("aupr_high", "PR area to"),
    ("aupr_low", "PR area from"),
    ("c_index", "C-index"),
    ("de_p", "Expression p"),
    ("de_rank", "Expression rank"),
    ("de_t", "Expression t"),
    ("es", "Enrichment score"),
    ("log_fc", "Log2 fold change"),
    ("log_hr", "Log hazard ratio"),
    ("log_rank_p", "Log-rank p"),
    ("lower", "95% CI from"),
    ("median_log_p", "Median −log10 p"),
    ("mi", "Mutual information"),
    ("nes", "Normalised score"),
    ("p_cis", "Own expression p"),
    ("ph_p", "Proportional hazards p"),
    ("r", "Correlation"),
    ("se", "Standard error"),
    ("sum_z2", "Sum of Z²"),
    ("upper", "95% CI to"),
    ("z_cis", "Own expression z"),
];

const WORDS: [(&str, &str); 13] = [
    ("anova", "ANOVA"),
    ("auc", "AUC"),
    ("aupr", "PR area"),
    ("f", "F"),
    ("fdr", "FDR"),
    ("ic50", "IC50"),
    ("p", "p-value"),
    ("q", "FDR q"),
    ("r2", "R²"),
    ("sd", "SD"),
    ("se", "SE"),
    ("tc", "total correlation"),
    ("tf", "TF"),
];

/// Names that are the user's, such as a clinical column's or a gene's, stay as they are.
pub fn heading(name: &str, study: &Study) -> String {
    if let Some(group) = name.strip_prefix("log_fc_") {
        return format!("Log2 fold change, {group}");
    }
    let is_plain = name.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'_');
    let is_users = name.contains('_') && study.clinical.attributes.iter().any(|column| column.name == name);
    if !is_plain || is_users || study.samples.iter().any(|id| id == name) {
        return name.into();
    } else if let Some((_, heading)) = NAMES.iter().find(|(known, _)| *known == name) {
        return (*heading).into();
    }
    let mut parts: Vec<&str> = name.split('_').collect();
    // p_hotspot reads as "Hotspot p".
    if matches!(parts[0], "p" | "q" | "z") {
        parts.rotate_left(1);
    }
    let word = |&part: &&str| match WORDS.iter().find(|(known, _)| *known == part) {
        Some((_, word)) if part != "p" || parts.len() == 1 => word.to_string(),
        _ => part.to_string(),
    };
    let mut heading = parts.iter().map(word).collect::<Vec<_>>().join(" ");
    // A statistic's letter keeps its case.
    if parts[0].len() > 1 {
        heading[..1].make_ascii_uppercase();
    }
    heading
}
