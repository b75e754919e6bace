-- Whether two chains are copies, whichever loops they lack: two of three stretches are in both.

(own, other) as own = other or length(own) >= 24 and (
    contains(other, substring(own, length(own) // 4 - 5, 12))::integer
    + contains(other, substring(own, length(own) // 2 - 5, 12))::integer
    + contains(other, substring(own, length(own) * 3 // 4 - 5, 12))::integer
) > 1
