"""What every layer needs: files, limits, options, threads, forms and the terminal."""
