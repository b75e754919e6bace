-- The point [x, y, z] after a motion of symmetry_copies. A null motion leaves it in place.

(motion, point) as if(motion is null, point, [
    motion[1] * point[1] + motion[2] * point[2] + motion[3] * point[3] + motion[4],
    motion[5] * point[1] + motion[6] * point[2] + motion[7] * point[3] + motion[8],
    motion[9] * point[1] + motion[10] * point[2] + motion[11] * point[3] + motion[12]
])
