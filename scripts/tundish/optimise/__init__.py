"""The best settings, the runs to make next, and scatter, by one account of what is known."""
