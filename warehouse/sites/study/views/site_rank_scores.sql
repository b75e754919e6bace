-- One row per row of site_ranks: that positive's share of each measure. Its own ROC curve rises
-- from 0 to 1 across the negatives that it ties with, so ties count half.

with ranks as (
    select
        *,
        if(analysis = 'single', template_id, structure_id) as unit,
        least(negatives, 5) as first_five,
        0.05::double * negatives as allowed
    from site_ranks
),

ramps as (
    select *, greatest(least(first_five - negatives_above, negatives_tied), 0) as tied_in_five
    from ranks
)

select
    * exclude (first_five, allowed, tied_in_five),
    1 - (negatives_above + negatives_tied / 2) / negatives as roc,
    case
        when allowed >= negatives_above + negatives_tied then 1
        when allowed <= negatives_above then 0
        else (allowed - negatives_above) / negatives_tied
    end as sensitivity,
    (
        tied_in_five ** 2 / (2 * greatest(negatives_tied, 1))
        + greatest(first_five - negatives_above - negatives_tied, 0)
    ) / first_five as roc5
from ramps
