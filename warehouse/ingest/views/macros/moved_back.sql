-- The point [x, y, z] that a motion of symmetry_copies takes to this one.

(motion, point) as if(motion is null, point, [
    motion[axis] * (point[1] - motion[4])
    + motion[axis + 4] * (point[2] - motion[8])
    + motion[axis + 8] * (point[3] - motion[12])
    for axis in [1, 2, 3]
])
