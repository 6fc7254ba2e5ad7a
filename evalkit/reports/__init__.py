"""Terminal, Markdown, JUnit and HTML, each made from the run folder alone."""
