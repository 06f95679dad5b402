// What every page needs of the browser, and Streamlit has no option for.

const DOUBLE_PRESS_MS = 700;
const FOCUS_WAIT_MS = 2000;
// Where one press brings up the next question under the same finger or key.
const ONE_PRESS_EACH = ".st-key-dialogue, .st-key-exercise-buttons, .st-key-hand-ins";
let lastEnter = -Infinity;
let finishedField = null;

function swallow(event) {
  event.preventDefault();
  event.stopPropagation();
}

addEventListener(
  "keydown",
  (event) => {
    const isSecond = event.repeat || event.timeStamp - lastEnter < DOUBLE_PRESS_MS;
    if (event.key === "Enter" && isSecond && event.target.closest?.(".st-key-dialogue")) swallow(event);
    else lastEnter = event.key === "Enter" ? event.timeStamp : -Infinity;
  },
  true,
);
addEventListener("input", () => (lastEnter = -Infinity), true);

addEventListener(
  "click",
  (event) => {
    if (event.detail > 1 && event.target.closest("button")?.closest(ONE_PRESS_EACH)) swallow(event);
    // On a phone the list of pages is a sidebar, which would stay over the page that was chosen.
    if (event.target.closest('[data-testid="stSidebarNavLink"]'))
      setTimeout(() => document.querySelector('[data-testid="stSidebarCollapseButton"] button')?.click());
  },
  true,
);

// A field keeps the cursor after Enter or a choice from its list, though the user is done with it.
function noteFinishedField(event) {
  const isFinishing = event.key === "Enter" || event.target.closest?.('[role="option"]');
  finishedField = isFinishing ? document.activeElement : null;
}
for (const type of ["keydown", "pointerdown", "input"]) addEventListener(type, noteFinishedField, true);

function isTypingElsewhere(label) {
  const active = document.activeElement;
  return active.matches(":read-write") && active !== finishedField && active.getAttribute("aria-label") !== label;
}

// The field may be drawn a moment after the script that asks for it.
export function focusField(label, onTouch, until = performance.now() + FOCUS_WAIT_MS) {
  if (!onTouch && matchMedia("(pointer: coarse)").matches) return;
  if (isTypingElsewhere(label)) return;
  const field = document.querySelector(`[data-stale="false"] input[aria-label="${label}"]`);
  if (field) field.focus();
  else if (performance.now() < until) setTimeout(focusField, 20, label, onTouch, until);
}
