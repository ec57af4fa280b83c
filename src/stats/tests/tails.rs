use std::path::Path;

use crate::{
    stats::tails::*,
    testing::{assert_close, parsed, read_columns},
};

#[test]
fn tails_agree_with_r() {
    let stored = read_columns(Path::new("tests/data/core/tails.tsv"));
    let columns = ["a", "b", "c", "d", "ln_p"].map(|name| parsed(&stored[name]));
    for (row, law) in stored["law"].iter().enumerate() {
        let [a, b, c, d, expected] = columns.each_ref().map(|column| column[row]);
        let actual = match law.as_str() {
            "normal" => normal_upper(a),
            "chi_square" => chi_square_upper(a, b),
            "student" => student_two_sided(a, b),
            "f" => f_upper(a, b, c),
            "poisson" => poisson_upper(a as usize, b),
            _ => hypergeometric_upper(a as usize, b as usize, c as usize, d as usize),
        };
        assert_close(actual.ln(), expected, 1e-9 * expected.abs().max(1.0));
    }
}

#[test]
fn q_values_skip_missing_tests() {
    let q = q_values(&[0.01, f64::NAN, 0.04, 0.03, 0.5].map(LnP::of));
    assert!(q[1].is_missing());
    for (at, expected) in [(0, 0.04), (2, 0.16 / 3.0), (3, 0.16 / 3.0), (4, 0.5)] {
        assert_close(q[at].probability(), expected, 1e-12);
    }
}

#[test]
fn probabilities_print_at_any_size() {
    let printed = [1.0, 0.05, 0.000_999_9, 0.000_123].map(|p| LnP::of(p).to_string());
    assert_eq!(printed, ["1.0", "0.050", "0.0010", "1.2e-4"]);
    assert_eq!(LnP(-2000.0).to_string(), "2.6e-869");
}
