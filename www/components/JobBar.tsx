import type { JSX } from "preact";
import { formatSize } from "../engine/memory";
import type { ActiveJob } from "../state";

function timeLeft(seconds: number): string {
  if (seconds < 90) return `about ${Math.max(1, Math.round(seconds))} s left`;
  return seconds < 5400 ? `about ${Math.round(seconds / 60)} min left` : `about ${(seconds / 3600).toFixed(1)} h left`;
}

export function JobBar({ job: { progress, pool, cancel }, name }: { job: ActiveJob; name?: string }): JSX.Element {
  return (
    <div class="job">
      <span role="status">
        <strong>{name}</strong> {progress?.label ?? "Starting"}…
      </span>
      <progress aria-label="Progress" value={progress?.fraction ?? 0} />
      <span class="time-left">{progress?.secondsLeft === undefined ? "" : timeLeft(progress.secondsLeft)}</span>
      {pool && (
        <span class="muted">
          {pool.workers} {pool.workers === 1 ? "worker" : "workers"}
          {pool.bytesEach > 0 && `, about ${formatSize(pool.bytesEach)} each`}
        </span>
      )}
      <button onClick={cancel}>Cancel</button>
    </div>
  );
}
