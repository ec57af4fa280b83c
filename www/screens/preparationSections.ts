// The parts of the review that are about values and samples.

/** The engine's flags and panels that a part of the screen holds, by their names. */
export type Section = { title: string; flags: string; panels: string; folded?: { title: string; flags: string } };

export const PREPARATION: Section[] = [
  {
    title: "Values",
    flags: "scale transform normalise sample-levels repeats missing batch batch-keep",
    panels: "distribution sample-spread",
    folded: {
      title: "Filter genes",
      flags: "count-filter min-value min-share min-mean min-cv filter-rule most-variable",
    },
  },
  { title: "Samples to check", flags: "drop look-alikes", panels: "suspects look-alikes" },
  { title: "Samples", flags: "colour-by normal-column normal-values exclude", panels: "pca library-sizes clinical" },
];
