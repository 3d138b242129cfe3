* non-clashing. The optimum is the teaching dimension.
* v_show_0_0: the witness of '{}' shows 1
* v_show_0_1: the witness of '{}' shows 2
* v_show_1_0: the witness of '{1}' shows 1
* v_show_1_1: the witness of '{1}' shows 2
* v_show_2_0: the witness of '{2}' shows 1
* v_show_2_1: the witness of '{2}' shows 2
* v_show_3_0: the witness of '{1,2}' shows 1
* v_show_3_1: the witness of '{1,2}' shows 2
* v_size: the size of the largest witness
* goal_objective: objective
* c_u_within_0_: the witness of '{}' is within that size
* c_u_within_1_: the witness of '{1}' is within that size
* c_u_within_2_: the witness of '{2}' is within that size
* c_u_within_3_: the witness of '{1,2}' is within that size
* c_l_separates_0_1_: tell '{}' from '{1}'
* c_l_separates_0_2_: tell '{}' from '{2}'
* c_l_separates_0_3_: tell '{}' from '{1,2}'
* c_l_separates_1_2_: tell '{1}' from '{2}'
* c_l_separates_1_3_: tell '{1}' from '{1,2}'
* c_l_separates_2_3_: tell '{2}' from '{1,2}'
* Source:     Pyomo MPS Writer
* Format:     Free MPS
*
NAME powerset-2-non-clashing FREE
ROWS
 N  goal_objective
 L  c_u_within_0_
 L  c_u_within_1_
 L  c_u_within_2_
 L  c_u_within_3_
 G  c_l_separates_0_1_
 G  c_l_separates_0_2_
 G  c_l_separates_0_3_
 G  c_l_separates_1_2_
 G  c_l_separates_1_3_
 G  c_l_separates_2_3_
COLUMNS
     v_show_0_0 c_u_within_0_ 1
     v_show_0_0 c_l_separates_0_1_ 1
     v_show_0_0 c_l_separates_0_3_ 1
     v_show_0_1 c_u_within_0_ 1
     v_show_0_1 c_l_separates_0_2_ 1
     v_show_0_1 c_l_separates_0_3_ 1
     v_show_1_0 c_u_within_1_ 1
     v_show_1_0 c_l_separates_0_1_ 1
     v_show_1_0 c_l_separates_1_2_ 1
     v_show_1_1 c_u_within_1_ 1
     v_show_1_1 c_l_separates_1_2_ 1
     v_show_1_1 c_l_separates_1_3_ 1
     v_show_2_0 c_u_within_2_ 1
     v_show_2_0 c_l_separates_1_2_ 1
     v_show_2_0 c_l_separates_2_3_ 1
     v_show_2_1 c_u_within_2_ 1
     v_show_2_1 c_l_separates_0_2_ 1
     v_show_2_1 c_l_separates_1_2_ 1
     v_show_3_0 c_u_within_3_ 1
     v_show_3_0 c_l_separates_0_3_ 1
     v_show_3_0 c_l_separates_2_3_ 1
     v_show_3_1 c_u_within_3_ 1
     v_show_3_1 c_l_separates_0_3_ 1
     v_show_3_1 c_l_separates_1_3_ 1
     v_size goal_objective 1
     v_size c_u_within_0_ -1
     v_size c_u_within_1_ -1
     v_size c_u_within_2_ -1
     v_size c_u_within_3_ -1
RHS
     RHS c_u_within_0_ 0
     RHS c_u_within_1_ 0
     RHS c_u_within_2_ 0
     RHS c_u_within_3_ 0
     RHS c_l_separates_0_1_ 1
     RHS c_l_separates_0_2_ 1
     RHS c_l_separates_0_3_ 1
     RHS c_l_separates_1_2_ 1
     RHS c_l_separates_1_3_ 1
     RHS c_l_separates_2_3_ 1
BOUNDS
 BV BOUND v_show_0_0
 BV BOUND v_show_0_1
 BV BOUND v_show_1_0
 BV BOUND v_show_1_1
 BV BOUND v_show_2_0
 BV BOUND v_show_2_1
 BV BOUND v_show_3_0
 BV BOUND v_show_3_1
 LI BOUND v_size 0
 UI BOUND v_size 2
ENDATA
