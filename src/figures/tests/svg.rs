//! Reads a figure back from its SVG, and finds what a journal would send back.

use std::{collections::BTreeMap, sync::LazyLock};

pub struct Text {
    pub text: String,
    pub points: f64,
    /// Left, top, right and bottom, in points.
    pub bounds: [f64; 4],
}

static ADVANCES: LazyLock<[BTreeMap<u32, f64>; 2]> = LazyLock::new(|| {
    ["regular", "bold"].map(|weight| {
        let table = std::fs::read_to_string(format!("src/figures/font/{weight}.tsv")).unwrap();
        let rows = table.lines().skip(1).map(|line| line.split('\t').collect::<Vec<_>>());
        rows.map(|row| (row[0].parse().unwrap(), row[2].parse::<f64>().unwrap() / 2048.0)).collect()
    })
});

fn attribute<'a>(tag: &'a str, name: &str) -> &'a str {
    tag.split_once(&format!(" {name}=\"")).map_or("", |(_, rest)| rest.split('"').next().unwrap())
}

fn numbers(text: &str) -> Vec<f64> {
    text.split([' ', ',']).flat_map(str::parse).collect()
}

/// The width and height in millimetres.
pub fn size(svg: &str) -> [f64; 2] {
    ["width", "height"].map(|side| attribute(svg, side).trim_end_matches("mm").parse().unwrap())
}

fn points_per_unit(svg: &str) -> f64 {
    size(svg)[0] * 72.0 / 25.4 / numbers(attribute(svg, "viewBox"))[2]
}

pub fn texts(svg: &str) -> Vec<Text> {
    let scale = points_per_unit(svg);
    let read = |element: &str| {
        let (tag, rest) = element.split_once(">\n").unwrap();
        let (escaped, _) = rest.split_once("\n</text>").unwrap();
        let text = escaped.replace("&lt;", "<").replace("&gt;", ">").replace("&quot;", "\"").replace("&apos;", "'");
        let text = text.replace("&amp;", "&");
        let [x, y, points] = ["x", "y", "font-size"].map(|name| attribute(tag, name).parse::<f64>().unwrap() * scale);
        let advances = &ADVANCES[usize::from(tag.contains("bold"))];
        let width = points * text.chars().map(|letter| advances.get(&letter.into()).unwrap_or(&1.0)).sum::<f64>();
        let lead = width
            * ["start", "middle", "end"].iter().position(|&at| at == attribute(tag, "text-anchor")).unwrap() as f64
            / 2.0;
        // From the top of a capital to the bottom of a "g", around the middle of an "x".
        let (above, below) = (0.46 * points, 0.47 * points);
        let bounds = if tag.contains("rotate") {
            [x - above, y + lead - width, x + below, y + lead]
        } else {
            [x - lead, y - above, x - lead + width, y + below]
        };
        Text { text, points, bounds }
    };
    svg.split("<text").skip(1).map(read).collect()
}

pub fn words(svg: &str) -> String {
    texts(svg).into_iter().map(|text| text.text).collect::<Vec<_>>().join(" ")
}

/// Text that is clipped, overlapping or under 5 points.
pub fn faults(svg: &str) -> Vec<String> {
    let (texts, [width, height]) = (texts(svg), size(svg).map(|side| side * 72.0 / 25.4));
    let mut faults = Vec::new();
    for (at, Text { text, points, bounds: [left, top, right, bottom] }) in texts.iter().enumerate() {
        if *points < 4.99 {
            faults.push(format!("\"{text}\" has {points:.1} points"));
        }
        if *left < 0.0 || *top < 0.0 || *right > width || *bottom > height {
            faults.push(format!("\"{text}\" is clipped"));
        }
        for Text { text: other, bounds, .. } in &texts[..at] {
            if *left < bounds[2] && bounds[0] < *right && *top < bounds[3] && bounds[1] < *bottom {
                faults.push(format!("\"{text}\" covers \"{other}\""));
            }
        }
    }
    faults
}

/// The texts that a line runs through, found by walking along each line.
pub fn crossed(svg: &str) -> Vec<String> {
    let (scale, mut steps) = (points_per_unit(svg), Vec::new());
    for line in svg.split("<polyline").skip(1) {
        for ends in numbers(attribute(line, "points")).windows(4).step_by(2) {
            let along = |share: f64| [0, 1].map(|axis| scale * (ends[axis] + share * (ends[axis + 2] - ends[axis])));
            steps.extend((0..=200).map(|step| along(f64::from(step) / 200.0)));
        }
    }
    let is_crossed = |Text { bounds: [left, top, right, bottom], .. }: &Text| {
        steps.iter().any(|[x, y]| left < x && x < right && top < y && y < bottom)
    };
    texts(svg).into_iter().filter(is_crossed).map(|text| text.text).collect()
}
