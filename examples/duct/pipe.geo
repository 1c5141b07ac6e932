// A quarter of a pipe's cross-section, of radius 1: a square core and two curved blocks.
Point(1) = {0, 0, 0};
Point(2) = {0.5, 0, 0};
Point(3) = {0.4, 0.4, 0};
Point(4) = {0, 0.5, 0};
Point(5) = {1, 0, 0};
Point(6) = {Sqrt(0.5), Sqrt(0.5), 0};
Point(7) = {0, 1, 0};
Line(1) = {1, 2}; Line(2) = {2, 3}; Line(3) = {3, 4}; Line(4) = {4, 1};
Line(5) = {2, 5}; Line(6) = {3, 6}; Line(7) = {4, 7};
Circle(8) = {5, 1, 6}; Circle(9) = {6, 1, 7};
Curve Loop(1) = {1, 2, 3, 4};   Plane Surface(1) = {1};
Curve Loop(2) = {5, 8, -6, -2}; Plane Surface(2) = {2};
Curve Loop(3) = {6, 9, -7, -3}; Plane Surface(3) = {3};

// Two by two quadrilaterals in each block, with curved edges of degree 3.
Transfinite Curve{:} = 3;
Transfinite Surface{:};
Recombine Surface{:};
Mesh.ElementOrder = 3;

Physical Curve("wall") = {8, 9};
Physical Curve("symmetry") = {1, 5, 4, 7};
Physical Surface("fluid") = {1, 2, 3};
