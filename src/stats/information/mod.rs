//! Kernel mutual information.
