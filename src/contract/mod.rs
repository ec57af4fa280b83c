//! What a method declares and what it gets in return.
//!
//! A method registers analyses and views in the [`Catalogue`], each with its [`settings!`](crate::settings). A view
//! answers with [`Exhibit`]s. Forms, flags, recipes, figures and reports all follow from that, in both hosts.

mod boxes;
mod catalogue;
pub mod cell_content;
mod chart;
mod colour;
mod comparison;
pub mod covariates;
pub mod endpoint;
mod exhibit;
pub mod field;
mod filter;
mod graph;
mod heat_map;
mod samples;
mod scope;
mod settings;
mod tracks;

pub use boxes::Boxes;
pub use catalogue::{Analysis, AnalysisInfo, Catalogue, Context, Purpose, Start, View, ViewInfo};
pub use chart::{AtRisk, Axis, Chart, Layer, Mark, TextColumn};
pub use colour::{Colour, Role};
pub use comparison::MaybeGroups;
pub use endpoint::EndpointChoice;
pub use exhibit::{Exhibit, Fact, Figure, Picture};
pub use filter::Filter;
pub use graph::{Arrow, Edge, Graph, Key, Layout, Node, Shape};
pub use heat_map::{HeatMap, Ramp, Strip};
pub use samples::{Cohort, Groups, Sampling, any_units, check_units, column_of_case, names_a_contrast, tumour_level};
pub use scope::{Finished, Scope, Symbols};
pub use settings::{Control, Declared, Field, Form, Input, Offer, Values, Widget, nested};
pub use tracks::Tracks;
