import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { AlbumContext, useAlbum } from "./album";
import { JobBar } from "./components/JobBar";
import { follower, Following } from "./components/Links";
import { Search } from "./components/Search";
import { holdClick } from "./components/TextField";
import { droppedFiles } from "./drop";
import type { Contents, Outline } from "./generated/oncowire";
import { Refresh } from "./hooks";
import { AskScreen } from "./screens/AskScreen";
import { ExploreScreen } from "./screens/ExploreScreen";
import { FiguresScreen } from "./screens/FiguresScreen";
import { ResultScreen } from "./screens/ResultScreen";
import { ReviewScreen } from "./screens/ReviewScreen";
import { StartScreen } from "./screens/StartScreen";
import type { Screen } from "./state";
import { useWorkspace, type Workspace } from "./workspace";

type Props = { contents: Contents; workspace: Workspace };

export function App({ contents }: { contents: Contents }): JSX.Element {
  const hasFollowed = useRef(false);
  const workspace = useWorkspace(contents);
  const album = useAlbum(workspace);
  useEffect(() => {
    const follow = (): void => void workspace.followLink(location.hash);
    onhashchange = follow;
    if (!hasFollowed.current) follow();
    hasFollowed.current = true;
  });
  const { job, paused, waiting, error, notice, prompt, isReading, isUnsaved } = workspace.state;
  const hasWork = isUnsaved || job !== undefined;
  const nameOf = (id: string): string | undefined => contents.analyses.find((info) => info.id === id)?.name;
  useEffect(() => {
    onbeforeunload = hasWork ? (event) => event.preventDefault() : null;
  }, [hasWork]);
  const drop = (event: DragEvent): void => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    void droppedFiles(event.dataTransfer).then(workspace.addFiles, workspace.report);
  };
  return (
    <div class="app" onDragOver={(event) => event.preventDefault()} onDrop={drop} onPointerDown={holdClick}>
      <Header workspace={workspace} pinCount={album.sheets.flatMap((sheet) => sheet.pins).length} />
      {isReading && (
        <div class="job" role="status">
          <span>Reading the files…</span>
          <progress aria-label="Reading" />
        </div>
      )}
      {job && <JobBar job={job} name={nameOf(job.analysis)} />}
      {!job &&
        paused.map(([first = "", ...rest], position) => (
          <div key={position} class="notice" role="status">
            <p>
              {nameOf(first)} stopped early{rest.length > 0 && `, with ${rest.map(nameOf).join(", ")} still to run`}.
              Its finished work is kept, and is saved with the project.
            </p>
            <button onClick={() => void workspace.resume(position)}>Go on</button>
            <button onClick={() => void workspace.discard(position)}>Discard</button>
          </div>
        ))}
      {waiting && !job && !isReading && (
        <div class="notice" role="status">
          <p>
            {waiting.records.map((file) => file.name).join(", ")} will be tried again with the next files that you add.
          </p>
          {workspace.state.review && (
            <button onClick={() => void workspace.takeUp({ ...waiting, files: [] })}>Try the open study</button>
          )}
          <button onClick={() => workspace.update({ waiting: undefined, error: undefined })}>Forget it</button>
        </div>
      )}
      {notice && (
        <div class="notice" role="status">
          <p>{notice}</p>
          <button onClick={() => workspace.update({ notice: undefined })}>Dismiss</button>
        </div>
      )}
      {prompt && (
        <div class={prompt.isError ? "error" : "notice"} role={prompt.isError ? "alert" : "status"}>
          <p>{prompt.text}</p>
          <button onClick={() => void prompt.act()}>{prompt.label}</button>
          <button onClick={() => workspace.update({ prompt: undefined })}>Dismiss</button>
        </div>
      )}
      {error && (
        <div class="error" role="alert">
          <p>{error}</p>
          <button onClick={() => workspace.update({ error: undefined })}>Dismiss</button>
        </div>
      )}
      <main>
        <Refresh.Provider value={() => workspace.update((old) => ({ revision: old.revision + 1 }))}>
          <Following.Provider value={follower(workspace, workspace.state.screen)}>
            <AlbumContext.Provider value={album}>
              <CurrentScreen contents={contents} workspace={workspace} />
            </AlbumContext.Provider>
          </Following.Provider>
        </Refresh.Provider>
      </main>
    </div>
  );
}

function Header({ workspace, pinCount }: { workspace: Workspace; pinCount: number }): JSX.Element {
  const { state, update, saveProject } = workspace;
  const results = Object.values(state.results);
  // Under each of many results, one study's name would only crowd the bar.
  const namesStudy = results.length <= 3 || results.some((result) => !result.isOfOpenStudy);
  const link = (screen: Screen, label: string | JSX.Element, title?: string): JSX.Element => (
    <button
      key={screen}
      title={title}
      aria-current={state.screen === screen ? "page" : undefined}
      onClick={() => update({ screen })}
    >
      {label}
    </button>
  );
  return (
    <header>
      <span class="brand">
        <svg viewBox="0 0 24 24" aria-hidden="true">
          <path d="M5 18 12 6l7 12" />
          <circle cx="5" cy="18" r="3" />
          <circle cx="19" cy="18" r="3" />
          <circle cx="12" cy="6" r="3" />
        </svg>
        Oncowire
      </span>
      <nav aria-label="Steps and results">
        {link("start", "Open")}
        {state.review && link("review", "Review")}
        {link("ask", "Ask")}
        {!!state.review?.views.length && link("explore", "Explore")}
        {pinCount > 0 && link("figures", `Figures (${pinCount})`, "The panels that you pinned")}
        {results.length > 0 && <span class="divider" />}
        {results.map((result) =>
          link(result.index, <ResultName result={result} namesStudy={namesStudy} />, result.summary),
        )}
      </nav>
      <Search workspace={workspace} />
      {results.length < 3 && (
        <span class="privacy" title="This page makes no network requests, and tells the browser to block them.">
          Data stays on this computer
        </span>
      )}
      {(state.review || results.length > 0) && (
        <button
          disabled={state.job !== undefined}
          title="One file with your data, results and views. It holds patient-level data, with the real sample ids."
          onClick={() => void saveProject()}
        >
          Save project
        </button>
      )}
    </header>
  );
}

function ResultName({ result, namesStudy }: { result: Outline; namesStudy: boolean }): JSX.Element {
  const { index, info, study, hasReviewChanged } = result;
  if (!namesStudy && !hasReviewChanged) return <>{`${index + 1}. ${info.name}`}</>;
  return (
    <span class="result-name">
      {index + 1}. {info.name}{" "}
      <small class={hasReviewChanged ? "changed" : undefined}>{hasReviewChanged ? "Review has changed" : study}</small>
    </span>
  );
}

function CurrentScreen({ contents, workspace }: Props): JSX.Element | null {
  const { screen, review, results } = workspace.state;
  if (screen === "start") return <StartScreen contents={contents} workspace={workspace} />;
  if (screen === "ask") return <AskScreen analyses={contents.analyses} workspace={workspace} />;
  if (screen === "review") return review ? <ReviewScreen review={review} workspace={workspace} /> : null;
  if (screen === "explore") return <ExploreScreen workspace={workspace} />;
  if (screen === "figures") return <FiguresScreen />;
  const result = results[screen];
  return result ? <ResultScreen key={screen} result={result} workspace={workspace} /> : null;
}
