-- One row per ordered pair of methods and measure: a two-sided paired t-test over units.

with measures as (
    -- DuckDB 1.x cannot read a view with `unpivot` from a catalog.
    select
        *,
        unnest(['roc', 'sensitivity', 'roc5']) as measure,
        unnest([roc, sensitivity, roc5]) as score
    from site_roc
),

differences as (
    select
        test_set, analysis, split_kind,
        measure,
        this.method,
        other.method as other_method,
        count(*) as pair_count,
        avg(this.score - other.score) as difference,
        stddev_samp(this.score - other.score) / sqrt(count(*)) as standard_error
    from measures as this
    join measures as other using (test_set, analysis, split_kind, measure, unit)
    where this.method != other.method
    group by test_set, analysis, split_kind, measure, this.method, other.method
),

tests as (
    select
        *,
        if(standard_error > 1e-12, difference / standard_error, null) as t,
        nullif(pair_count - 1, 0) as df,
        (pi() / 2 - atan(abs(t) / sqrt(df))) / 1000 as width
    from differences
)

-- With t = sqrt(df) cot(x), the tail of Student's density is a multiple of the integral of
-- sin(x) ** (df - 1) from 0, which Simpson's rule gives to six digits.
select
    * exclude (df, width),
    least(
        2 * exp(lgamma((df + 1) / 2) - lgamma(df / 2)) / sqrt(pi()) * width / 3 * list_sum([
            if(i in (0, 1000), 1, 2 + 2 * (i % 2)) * sin(i * width) ** (df - 1)
            for i in range(1001)
        ]),
        if(t is null, null, 1)
    ) as p_value
from tests
