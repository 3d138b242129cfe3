* hitting-set. A relaxation: it has only the rows that the search needed.
* v_show_0: show state 2
* v_show_1: show state 3
* v_show_2: show state 4
* v_show_3: show state 5
* v_show_4: show state 6
* goal_objective: objective
* c_l_cover_0_: rule out wrong weight 0
* c_l_cover_1_: rule out wrong weight 1
* c_l_cover_2_: rule out wrong weight 2
* Source:     Pyomo MPS Writer
* Format:     Free MPS
*
NAME tower-6-hitting-set FREE
ROWS
 N  goal_objective
 G  c_l_cover_0_
 G  c_l_cover_1_
 G  c_l_cover_2_
COLUMNS
     v_show_0 goal_objective 1
     v_show_0 c_l_cover_0_ 1
     v_show_1 goal_objective 1
     v_show_1 c_l_cover_1_ 1
     v_show_1 c_l_cover_2_ 1
     v_show_2 goal_objective 1
     v_show_2 c_l_cover_0_ 1
     v_show_2 c_l_cover_1_ 1
     v_show_3 goal_objective 1
     v_show_3 c_l_cover_1_ 1
     v_show_3 c_l_cover_2_ 1
     v_show_4 goal_objective 1
     v_show_4 c_l_cover_0_ 1
     v_show_4 c_l_cover_1_ 1
     v_show_4 c_l_cover_2_ 1
RHS
     RHS c_l_cover_0_ 1
     RHS c_l_cover_1_ 1
     RHS c_l_cover_2_ 1
BOUNDS
 BV BOUND v_show_0
 BV BOUND v_show_1
 BV BOUND v_show_2
 BV BOUND v_show_3
 BV BOUND v_show_4
ENDATA
