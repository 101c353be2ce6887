"""Reports on rosters, versions and scores. Each builds a `Document`, which is rendered as text, Markdown or HTML."""
