import type { JSX } from "preact";
import { FileButton } from "../components/FileButton";
import { Notices } from "../components/Notices";
import type { Contents } from "../generated/oncowire";
import type { Workspace } from "../workspace";

export function StartScreen({ contents, workspace }: { contents: Contents; workspace: Workspace }): JSX.Element {
  const isBusy = workspace.state.job !== undefined || workspace.state.isReading;
  return (
    <div class="page start">
      <h1>
        Find what is going on in a cancer cohort: its programmes, their regulators and, with mutations, its drivers.
      </h1>
      <div class="drop-zone">
        <strong>Drop your files here</strong>
        <span>
          An expression matrix of genes by samples, and a clinical table. For drivers, add mutations or copy number.
        </span>
        <span class="muted">
          Or a saved project; or, with its data, a recipe to verify or a result folder to browse.
        </span>
        <span class="row">
          <FileButton label="Choose files" isPrimary multiple onFiles={workspace.addFiles} />
          <FileButton label="Choose a folder" isFolder onFiles={workspace.addFiles} />
        </span>
      </div>
      <p class="muted">
        <strong>Nothing leaves this computer.</strong> The analysis runs inside this page, which makes no network
        requests and stores nothing. You can save the page and use it offline.
      </p>
      <h2>Or run an example</h2>
      <ul class="examples">
        {contents.examples.map((example) => (
          <li key={example.id} class="card">
            <h3>
              <a href={`#example/${example.id}`} title="This link opens the page and runs the example">
                {example.title}
              </a>
            </h3>
            <p>{example.description}</p>
            <p class="caution">{example.caveat}</p>
            <p class="credit">{example.credit}</p>
            <button
              disabled={isBusy}
              aria-label={`Run ${example.title}`}
              onClick={() => void workspace.runExample(example)}
            >
              Run example
            </button>
          </li>
        ))}
      </ul>
      <h2>Or rerun a paper's simulation, beside its claims</h2>
      <ul class="simulations">
        {contents.analyses
          .filter((info) => info.purpose === "simulate")
          .map((info) => (
            <li key={info.id}>
              <a class="button" href={`#${info.id}`} title={info.question}>
                {info.name}
              </a>
            </li>
          ))}
      </ul>
      <footer class="credit">
        <p>Oncowire {contents.version}, MIT licence. For research; not a diagnostic device.</p>
        <p>
          Bundled resources: gene ids, regulators and start sites from org.Hs.eg.db 3.16 (Marc Carlson, Artistic-2.0),
          NCBI Gene and the Gene Ontology (CC BY 4.0); STRING v12 (Szklarczyk et al. 2023, CC BY 4.0) through
          pathfindR.data; MSigDB 7.5.1 (© Broad Institute, MIT and the Regents of the University of California, CC BY
          4.0) with Reactome, WikiPathways and GTRD, through msigdbr; driver genes from Bailey et al., Cell 173:371,
          2018; CollecTRI (Müller-Dott et al. 2023, through OmniPath, under its sources' licences); PROGENy (Schubert et
          al. 2018, Apache-2.0); MCP-counter (Becht et al. 2016, CC0); DepMap 26Q1 (Broad Institute, CC BY 4.0); Ensembl
          110 through Ideogram.js (CC0).
        </p>
        <Notices />
      </footer>
    </div>
  );
}
