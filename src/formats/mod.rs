//! A reader or a writer for each file format. None of them knows a method.

pub mod cells;
pub mod dates;
pub mod doses;
pub mod epigenome;
pub mod export;
pub mod gene_lists;
pub mod gene_names;
pub mod interactome;
pub mod knowledge;
pub mod mutations;
pub mod network;
pub mod ontology;
pub mod packing;
pub mod ranking;
pub mod rcc;
pub mod reader;
pub mod rows;
pub mod segments;
pub mod signature;
pub mod source;
mod stream;
pub mod text;
mod workbook;
mod xls;

#[cfg(test)]
mod tests;
