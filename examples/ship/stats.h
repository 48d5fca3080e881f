// nvgen: file name=Stats scoped
double stats_sum(const double *values, int count);
double stats_mean(const double *values, int count);
