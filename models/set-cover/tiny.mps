* set-cover. The optimum is the cost of the best lesson.
* v_show_0: show state 2
* v_show_1: show state 3
* v_show_2: show state 4
* v_show_3: show state 5
* v_show_4: show state 6
* goal_objective: objective
* c_l_cover_0_: the ray of 7 over 1 in state 2
* c_l_cover_1_: the ray of 7 over 2 in state 2
* c_l_cover_2_: the ray of 7 over 1 in state 3
* c_l_cover_3_: the ray of 7 over 2 in state 3
* c_l_cover_4_: the ray of 7 over 1 in state 4
* c_l_cover_5_: the ray of 7 over 3 in state 4
* c_l_cover_6_: the ray of 7 over 1 in state 5
* c_l_cover_7_: the ray of 7 over 2 in state 5
* c_l_cover_8_: the ray of 7 over 3 in state 5
* c_l_cover_9_: the ray of 7 over 4 in state 5
* c_l_cover_10_: the ray of 7 over 1 in state 6
* c_l_cover_11_: the ray of 7 over 5 in state 6
* Source:     Pyomo MPS Writer
* Format:     Free MPS
*
NAME tower-6-set-cover FREE
ROWS
 N  goal_objective
 G  c_l_cover_0_
 G  c_l_cover_1_
 G  c_l_cover_2_
 G  c_l_cover_3_
 G  c_l_cover_4_
 G  c_l_cover_5_
 G  c_l_cover_6_
 G  c_l_cover_7_
 G  c_l_cover_8_
 G  c_l_cover_9_
 G  c_l_cover_10_
 G  c_l_cover_11_
COLUMNS
     v_show_0 goal_objective 1
     v_show_0 c_l_cover_0_ 1
     v_show_0 c_l_cover_1_ 1
     v_show_1 goal_objective 1
     v_show_1 c_l_cover_1_ 1
     v_show_1 c_l_cover_2_ 1
     v_show_1 c_l_cover_3_ 1
     v_show_2 goal_objective 1
     v_show_2 c_l_cover_0_ 1
     v_show_2 c_l_cover_1_ 1
     v_show_2 c_l_cover_4_ 1
     v_show_2 c_l_cover_5_ 1
     v_show_3 goal_objective 1
     v_show_3 c_l_cover_1_ 1
     v_show_3 c_l_cover_6_ 1
     v_show_3 c_l_cover_7_ 1
     v_show_3 c_l_cover_8_ 1
     v_show_3 c_l_cover_9_ 1
     v_show_4 goal_objective 1
     v_show_4 c_l_cover_0_ 1
     v_show_4 c_l_cover_1_ 1
     v_show_4 c_l_cover_2_ 1
     v_show_4 c_l_cover_3_ 1
     v_show_4 c_l_cover_10_ 1
     v_show_4 c_l_cover_11_ 1
RHS
     RHS c_l_cover_0_ 1
     RHS c_l_cover_1_ 1
     RHS c_l_cover_2_ 1
     RHS c_l_cover_3_ 1
     RHS c_l_cover_4_ 1
     RHS c_l_cover_5_ 1
     RHS c_l_cover_6_ 1
     RHS c_l_cover_7_ 1
     RHS c_l_cover_8_ 1
     RHS c_l_cover_9_ 1
     RHS c_l_cover_10_ 1
     RHS c_l_cover_11_ 1
BOUNDS
 BV BOUND v_show_0
 BV BOUND v_show_1
 BV BOUND v_show_2
 BV BOUND v_show_3
 BV BOUND v_show_4
ENDATA
