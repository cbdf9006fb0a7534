"""What every package uses: errors, units, files, projections, intervals, compiling, threads and display."""
