//! ARACNE's removal of indirect edges.
