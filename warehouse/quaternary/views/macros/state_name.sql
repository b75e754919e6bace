-- A number of identical subunits in words; 0 stands for a part of a mixed complex.

(subunits) as case
    when subunits = 0 then 'hetero-oligomer'
    when subunits = 1 then 'monomer'
    when subunits > 12 then 'homo-' || subunits || '-mer'
    else 'homo' || [
        'di', 'tri', 'tetra', 'penta', 'hexa', 'hepta', 'octa', 'nona', 'deca', 'undeca', 'dodeca'
    ][subunits - 1] || 'mer'
end
