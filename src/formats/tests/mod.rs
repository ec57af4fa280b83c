//! Readers of resources, on files as people save them. `intake` tests those of a study.

mod genomic;
mod knowledge;
mod networks;
