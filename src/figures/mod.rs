//! Numbers to SVG. Text is never measured by the platform, so both hosts draw the same picture.

mod canvas;
mod chart;
mod graph_files;
mod heat_map;
mod layout;
mod network;
mod scale;

pub use canvas::{Drawing, Hotspot, escape};
pub use chart::{chart_numbers, draw_chart};
pub use graph_files::{graphml, sif};
pub use heat_map::{draw_heat_map, heat_map_numbers};
pub use layout::{PlacedGraph, place_graph};
pub use network::{draw_network, draw_network_legend};
