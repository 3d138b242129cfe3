* noisy-learner. The optimum is the size of the smallest lesson.
* v_show_0: show 1
* v_show_1: show 2
* v_show_2: show 3
* v_refuted_1: refuted[1]
* v_refuted_2: refuted[2]
* v_refuted_3: refuted[3]
* v_excess_1: excess[1]
* v_excess_2: excess[2]
* v_excess_3: excess[3]
* v_surplus: surplus
* goal_objective: objective
* c_l_cover_0_: refute '{1}'
* c_l_cover_1_: refute '{2}'
* c_l_cover_2_: refute '{3}'
* c_l_cover_3_: refute '{}'
* c_e_count_1_: count[1]
* c_e_count_2_: count[2]
* c_e_count_3_: count[3]
* c_u_secant_1_1_: secant[1,1]
* c_u_secant_1_2_: secant[1,2]
* c_u_secant_2_1_: secant[2,1]
* c_u_secant_2_2_: secant[2,2]
* c_u_secant_3_1_: secant[3,1]
* c_u_goal_: goal
* Source:     Pyomo MPS Writer
* Format:     Free MPS
*
NAME singletons-empty-3-noisy-learner FREE
ROWS
 N  goal_objective
 G  c_l_cover_0_
 G  c_l_cover_1_
 G  c_l_cover_2_
 G  c_l_cover_3_
 E  c_e_count_1_
 E  c_e_count_2_
 E  c_e_count_3_
 L  c_u_secant_1_1_
 L  c_u_secant_1_2_
 L  c_u_secant_2_1_
 L  c_u_secant_2_2_
 L  c_u_secant_3_1_
 L  c_u_goal_
COLUMNS
     v_show_0 goal_objective 1
     v_show_0 c_l_cover_1_ 1
     v_show_0 c_l_cover_2_ 1
     v_show_0 c_l_cover_3_ 1
     v_show_0 c_e_count_1_ -1
     v_show_0 c_e_count_2_ -1
     v_show_0 c_e_count_3_ -1
     v_show_1 goal_objective 1
     v_show_1 c_l_cover_1_ 1
     v_show_1 c_e_count_1_ -1
     v_show_2 goal_objective 1
     v_show_2 c_l_cover_2_ 1
     v_show_2 c_e_count_2_ -1
     v_refuted_1 c_e_count_1_ 1
     v_refuted_1 c_u_secant_1_1_ -0.50666666666666671
     v_refuted_1 c_u_secant_1_2_ -0.10133333333333334
     v_refuted_2 c_e_count_2_ 1
     v_refuted_2 c_u_secant_2_1_ -0.50666666666666671
     v_refuted_2 c_u_secant_2_2_ -0.10133333333333334
     v_refuted_3 c_e_count_3_ 1
     v_refuted_3 c_u_secant_3_1_ -0.17333333333333334
     v_excess_1 c_u_secant_1_1_ -1
     v_excess_1 c_u_secant_1_2_ -1
     v_excess_1 c_u_goal_ 1
     v_excess_2 c_u_secant_2_1_ -1
     v_excess_2 c_u_secant_2_2_ -1
     v_excess_2 c_u_goal_ 1
     v_excess_3 c_u_secant_3_1_ -1
     v_excess_3 c_u_goal_ 1
     v_surplus c_u_goal_ -1
RHS
     RHS c_l_cover_0_ 0
     RHS c_l_cover_1_ 1
     RHS c_l_cover_2_ 1
     RHS c_l_cover_3_ 1
     RHS c_e_count_1_ 0
     RHS c_e_count_2_ 0
     RHS c_e_count_3_ 0
     RHS c_u_secant_1_1_ -1.1400000000000001
     RHS c_u_secant_1_2_ -0.32933333333333337
     RHS c_u_secant_2_1_ -1.1400000000000001
     RHS c_u_secant_2_2_ -0.32933333333333337
     RHS c_u_secant_3_1_ -0.39000000000000001
     RHS c_u_goal_ 1
BOUNDS
 BV BOUND v_show_0
 BV BOUND v_show_1
 BV BOUND v_show_2
 LO BOUND v_refuted_1 0
 LO BOUND v_refuted_2 0
 LO BOUND v_refuted_3 0
 LO BOUND v_excess_1 0
 LO BOUND v_excess_2 0
 LO BOUND v_excess_3 0
 LO BOUND v_surplus -1
 UP BOUND v_surplus 9.9999999999999995e-07
ENDATA
