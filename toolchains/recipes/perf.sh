setup_perf() { find_perf_build; report program "$perf_build/perf"; }
