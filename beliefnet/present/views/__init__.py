"""What each kind of result shows. `document.view` loads these modules as it needs them."""
