//! Tests of enrichment and of differences between distributions.
