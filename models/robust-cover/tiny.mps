* robust-cover. The optimum is the cost of the best lesson.
* v_show_0: show '000'
* v_show_1: show '001'
* v_show_2: show '010'
* v_show_3: show '011'
* v_show_4: show '100'
* v_show_5: show '101'
* v_show_6: show '110'
* v_show_7: show '111'
* goal_objective: objective
* c_l_cover_1_: refute '001'
* c_l_cover_2_: refute '010'
* c_l_cover_3_: refute '011'
* c_l_cover_4_: refute '100'
* c_l_cover_5_: refute '101'
* c_l_cover_6_: refute '110'
* c_l_cover_7_: refute '111'
* Source:     Pyomo MPS Writer
* Format:     Free MPS
*
NAME parities-3-robust-cover FREE
ROWS
 N  goal_objective
 G  c_l_cover_1_
 G  c_l_cover_2_
 G  c_l_cover_3_
 G  c_l_cover_4_
 G  c_l_cover_5_
 G  c_l_cover_6_
 G  c_l_cover_7_
COLUMNS
     v_show_0 goal_objective 1
     v_show_1 goal_objective 1
     v_show_1 c_l_cover_1_ 1
     v_show_1 c_l_cover_3_ 1
     v_show_1 c_l_cover_5_ 1
     v_show_1 c_l_cover_7_ 1
     v_show_2 goal_objective 1
     v_show_2 c_l_cover_2_ 1
     v_show_2 c_l_cover_3_ 1
     v_show_2 c_l_cover_6_ 1
     v_show_2 c_l_cover_7_ 1
     v_show_3 goal_objective 1
     v_show_3 c_l_cover_1_ 1
     v_show_3 c_l_cover_2_ 1
     v_show_3 c_l_cover_5_ 1
     v_show_3 c_l_cover_6_ 1
     v_show_4 goal_objective 1
     v_show_4 c_l_cover_4_ 1
     v_show_4 c_l_cover_5_ 1
     v_show_4 c_l_cover_6_ 1
     v_show_4 c_l_cover_7_ 1
     v_show_5 goal_objective 1
     v_show_5 c_l_cover_1_ 1
     v_show_5 c_l_cover_3_ 1
     v_show_5 c_l_cover_4_ 1
     v_show_5 c_l_cover_6_ 1
     v_show_6 goal_objective 1
     v_show_6 c_l_cover_2_ 1
     v_show_6 c_l_cover_3_ 1
     v_show_6 c_l_cover_4_ 1
     v_show_6 c_l_cover_5_ 1
     v_show_7 goal_objective 1
     v_show_7 c_l_cover_1_ 1
     v_show_7 c_l_cover_2_ 1
     v_show_7 c_l_cover_4_ 1
     v_show_7 c_l_cover_7_ 1
RHS
     RHS c_l_cover_1_ 3
     RHS c_l_cover_2_ 3
     RHS c_l_cover_3_ 3
     RHS c_l_cover_4_ 3
     RHS c_l_cover_5_ 3
     RHS c_l_cover_6_ 3
     RHS c_l_cover_7_ 3
BOUNDS
 BV BOUND v_show_0
 BV BOUND v_show_1
 BV BOUND v_show_2
 BV BOUND v_show_3
 BV BOUND v_show_4
 BV BOUND v_show_5
 BV BOUND v_show_6
 BV BOUND v_show_7
ENDATA
