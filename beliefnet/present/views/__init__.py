"""What each kind of result shows. Importing this package registers them with `document.view`."""

from beliefnet.present.views import deciding, reasoning, robustness, testing, viewpoints  # noqa: F401
