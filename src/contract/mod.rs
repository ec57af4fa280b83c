//! What a method declares and what it gets in return.
//!
//! A method registers analyses and views in the `Catalogue`, each with its `settings!`. A view
//! answers with `Exhibit`s. Forms, flags, recipes, figures and reports all follow from that, in both hosts.

mod boxes;
mod catalogue;
pub(crate) mod cell_content;
mod chart;
mod colour;
mod comparison;
pub(crate) mod covariates;
pub(crate) mod endpoint;
mod exhibit;
pub(crate) mod field;
mod filter;
mod graph;
mod heat_map;
mod samples;
mod scope;
mod settings;
mod tracks;

pub use settings::Values;

pub(crate) use boxes::Boxes;
pub(crate) use catalogue::{Analysis, AnalysisInfo, Catalogue, Context, Purpose, Start, View, ViewInfo};
pub(crate) use chart::{AtRisk, Axis, Chart, Layer, Mark};
pub(crate) use colour::{Colour, Role};
pub(crate) use comparison::MaybeGroups;
pub(crate) use endpoint::EndpointChoice;
pub(crate) use exhibit::{Exhibit, Fact, Figure, FigureContent};
pub(crate) use filter::Filter;
pub(crate) use graph::{Arrow, Edge, Graph, Key, Layout, Node, Shape};
pub(crate) use heat_map::{HeatMap, Ramp, Strip};
pub(crate) use samples::{
    Cohort, Groups, Sampling, any_units, check_units, column_of_case, names_a_contrast, tumour_level,
};
pub(crate) use scope::{Finished, Scope, Symbols};
pub(crate) use settings::{Control, Declared, Field, Form, Input, Offer, Widget, nested, settings};
pub(crate) use tracks::Tracks;
