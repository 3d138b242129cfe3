* teaching-set. The optimum is the teaching dimension.
* v_show_n1: the witness of '{1}' shows 1
* v_show_n2: the witness of '{1}' shows 2
* v_show_n3: the witness of '{1}' shows 3
* v_show_n4: the witness of '{2}' shows 1
* v_show_n5: the witness of '{2}' shows 2
* v_show_n6: the witness of '{2}' shows 3
* v_show_n7: the witness of '{3}' shows 1
* v_show_n8: the witness of '{3}' shows 2
* v_show_n9: the witness of '{3}' shows 3
* v_show_n10: the witness of '{}' shows 1
* v_show_n11: the witness of '{}' shows 2
* v_show_n12: the witness of '{}' shows 3
* v_size_n1: the size of the largest witness
* goal_objective_n1: objective
* c_u_within_0_: the witness of '{1}' is within that size
* c_u_within_1_: the witness of '{2}' is within that size
* c_u_within_2_: the witness of '{3}' is within that size
* c_u_within_3_: the witness of '{}' is within that size
* c_l_separates_n1_: tell '{1}' from '{2}'
* c_l_separates_n2_: tell '{1}' from '{3}'
* c_l_separates_n3_: tell '{1}' from '{}'
* c_l_separates_n4_: tell '{2}' from '{1}'
* c_l_separates_n5_: tell '{2}' from '{3}'
* c_l_separates_n6_: tell '{2}' from '{}'
* c_l_separates_n7_: tell '{3}' from '{1}'
* c_l_separates_n8_: tell '{3}' from '{2}'
* c_l_separates_n9_: tell '{3}' from '{}'
* c_l_separates_n10_: tell '{}' from '{1}'
* c_l_separates_n11_: tell '{}' from '{2}'
* c_l_separates_n12_: tell '{}' from '{3}'
* Source:     Pyomo MPS Writer
* Format:     Free MPS
*
NAME teachopt FREE
ROWS
 N  goal_objective_n1
 L  c_u_within_0_
 L  c_u_within_1_
 L  c_u_within_2_
 L  c_u_within_3_
 G  c_l_separates_n1_
 G  c_l_separates_n2_
 G  c_l_separates_n3_
 G  c_l_separates_n4_
 G  c_l_separates_n5_
 G  c_l_separates_n6_
 G  c_l_separates_n7_
 G  c_l_separates_n8_
 G  c_l_separates_n9_
 G  c_l_separates_n10_
 G  c_l_separates_n11_
 G  c_l_separates_n12_
COLUMNS
     v_show_n1 c_u_within_0_ 1
     v_show_n1 c_l_separates_n1_ 1
     v_show_n1 c_l_separates_n2_ 1
     v_show_n1 c_l_separates_n3_ 1
     v_show_n2 c_u_within_0_ 1
     v_show_n2 c_l_separates_n1_ 1
     v_show_n3 c_u_within_0_ 1
     v_show_n3 c_l_separates_n2_ 1
     v_show_n4 c_u_within_1_ 1
     v_show_n4 c_l_separates_n4_ 1
     v_show_n5 c_u_within_1_ 1
     v_show_n5 c_l_separates_n4_ 1
     v_show_n5 c_l_separates_n5_ 1
     v_show_n5 c_l_separates_n6_ 1
     v_show_n6 c_u_within_1_ 1
     v_show_n6 c_l_separates_n5_ 1
     v_show_n7 c_u_within_2_ 1
     v_show_n7 c_l_separates_n7_ 1
     v_show_n8 c_u_within_2_ 1
     v_show_n8 c_l_separates_n8_ 1
     v_show_n9 c_u_within_2_ 1
     v_show_n9 c_l_separates_n7_ 1
     v_show_n9 c_l_separates_n8_ 1
     v_show_n9 c_l_separates_n9_ 1
     v_show_n10 c_u_within_3_ 1
     v_show_n10 c_l_separates_n10_ 1
     v_show_n11 c_u_within_3_ 1
     v_show_n11 c_l_separates_n11_ 1
     v_show_n12 c_u_within_3_ 1
     v_show_n12 c_l_separates_n12_ 1
     v_size_n1 goal_objective_n1 1
     v_size_n1 c_u_within_0_ -1
     v_size_n1 c_u_within_1_ -1
     v_size_n1 c_u_within_2_ -1
     v_size_n1 c_u_within_3_ -1
RHS
     RHS c_u_within_0_ 0
     RHS c_u_within_1_ 0
     RHS c_u_within_2_ 0
     RHS c_u_within_3_ 0
     RHS c_l_separates_n1_ 1
     RHS c_l_separates_n2_ 1
     RHS c_l_separates_n3_ 1
     RHS c_l_separates_n4_ 1
     RHS c_l_separates_n5_ 1
     RHS c_l_separates_n6_ 1
     RHS c_l_separates_n7_ 1
     RHS c_l_separates_n8_ 1
     RHS c_l_separates_n9_ 1
     RHS c_l_separates_n10_ 1
     RHS c_l_separates_n11_ 1
     RHS c_l_separates_n12_ 1
BOUNDS
 BV BOUND v_show_n1
 BV BOUND v_show_n2
 BV BOUND v_show_n3
 BV BOUND v_show_n4
 BV BOUND v_show_n5
 BV BOUND v_show_n6
 BV BOUND v_show_n7
 BV BOUND v_show_n8
 BV BOUND v_show_n9
 BV BOUND v_show_n10
 BV BOUND v_show_n11
 BV BOUND v_show_n12
 LI BOUND v_size_n1 0
 UI BOUND v_size_n1 3
ENDATA
