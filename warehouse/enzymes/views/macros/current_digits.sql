-- The stated digits of each of these EC numbers, or of its successors in the map of transfers.

(numbers, transfers) as [
    [digit for digit in string_split(number, '.') if digit <> '-']
    for number in flatten([coalesce(transfers[trim(old)], [trim(old)]) for old in numbers])
]
