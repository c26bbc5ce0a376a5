"""Controls, colours and drawing surfaces that the panes share."""
