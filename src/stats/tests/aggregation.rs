use crate::{stats::aggregation::robust_score, testing::assert_close};

#[test]
fn the_robust_score_is_the_least_likely_order_statistic() {
    // Two or more of three uniform ranks are at most 0.02 with chance 3 (0.02)^2 (0.98) + (0.02)^3.
    assert_close(robust_score(vec![0.9, 0.01, 0.02]), -libm::log10(3.0 * 0.001_184), 1e-9);
    assert_close(robust_score(vec![0.1]), 1.0, 1e-9);
}
