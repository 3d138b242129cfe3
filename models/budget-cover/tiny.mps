* budget-cover. A relaxation: at least this many states stay undetermined.
* v_show_0: show state 2
* v_show_1: show state 3
* v_show_2: show state 4
* v_missed_0: missed[0]
* v_missed_1: missed[1]
* v_missed_2: missed[2]
* v_survives_0: survives[0]
* v_survives_1: survives[1]
* v_survives_2: survives[2]
* v_survives_3: survives[3]
* v_survives_4: survives[4]
* v_survives_5: survives[5]
* v_survives_6: survives[6]
* goal_objective_n1: objective
* c_u_budget_n1_: budget
* c_l_refuted_0_: refuted[0]
* c_l_refuted_1_: refuted[1]
* c_l_refuted_2_: refuted[2]
* c_l_refuted_3_: refuted[3]
* c_l_refuted_4_: refuted[4]
* c_l_refuted_5_: refuted[5]
* c_l_refuted_6_: refuted[6]
* c_u_errs_n1_: errs[0,1]
* c_u_errs_n2_: errs[1,1]
* c_u_errs_n3_: errs[2,0]
* c_u_errs_n4_: errs[2,2]
* c_u_errs_n5_: errs[3,2]
* c_u_errs_n6_: errs[4,2]
* c_u_errs_n7_: errs[5,1]
* c_u_errs_n8_: errs[6,1]
* Source:     Pyomo MPS Writer
* Format:     Free MPS
*
NAME teachopt FREE
ROWS
 N  goal_objective_n1
 L  c_u_budget_n1_
 G  c_l_refuted_0_
 G  c_l_refuted_1_
 G  c_l_refuted_2_
 G  c_l_refuted_3_
 G  c_l_refuted_4_
 G  c_l_refuted_5_
 G  c_l_refuted_6_
 L  c_u_errs_n1_
 L  c_u_errs_n2_
 L  c_u_errs_n3_
 L  c_u_errs_n4_
 L  c_u_errs_n5_
 L  c_u_errs_n6_
 L  c_u_errs_n7_
 L  c_u_errs_n8_
COLUMNS
     v_show_0 c_u_budget_n1_ 1
     v_show_0 c_l_refuted_2_ 1
     v_show_1 c_u_budget_n1_ 1
     v_show_1 c_l_refuted_0_ 1
     v_show_1 c_l_refuted_1_ 1
     v_show_1 c_l_refuted_5_ 1
     v_show_1 c_l_refuted_6_ 1
     v_show_2 c_u_budget_n1_ 1
     v_show_2 c_l_refuted_2_ 1
     v_show_2 c_l_refuted_3_ 1
     v_show_2 c_l_refuted_4_ 1
     v_missed_0 goal_objective_n1 1
     v_missed_0 c_u_errs_n3_ -1
     v_missed_1 goal_objective_n1 1
     v_missed_1 c_u_errs_n1_ -1
     v_missed_1 c_u_errs_n2_ -1
     v_missed_1 c_u_errs_n7_ -1
     v_missed_1 c_u_errs_n8_ -1
     v_missed_2 goal_objective_n1 1
     v_missed_2 c_u_errs_n4_ -1
     v_missed_2 c_u_errs_n5_ -1
     v_missed_2 c_u_errs_n6_ -1
     v_survives_0 c_l_refuted_0_ 1
     v_survives_0 c_u_errs_n1_ 1
     v_survives_1 c_l_refuted_1_ 1
     v_survives_1 c_u_errs_n2_ 1
     v_survives_2 c_l_refuted_2_ 1
     v_survives_2 c_u_errs_n3_ 1
     v_survives_2 c_u_errs_n4_ 1
     v_survives_3 c_l_refuted_3_ 1
     v_survives_3 c_u_errs_n5_ 1
     v_survives_4 c_l_refuted_4_ 1
     v_survives_4 c_u_errs_n6_ 1
     v_survives_5 c_l_refuted_5_ 1
     v_survives_5 c_u_errs_n7_ 1
     v_survives_6 c_l_refuted_6_ 1
     v_survives_6 c_u_errs_n8_ 1
RHS
     RHS c_u_budget_n1_ 1
     RHS c_l_refuted_0_ 1
     RHS c_l_refuted_1_ 1
     RHS c_l_refuted_2_ 1
     RHS c_l_refuted_3_ 1
     RHS c_l_refuted_4_ 1
     RHS c_l_refuted_5_ 1
     RHS c_l_refuted_6_ 1
     RHS c_u_errs_n1_ 0
     RHS c_u_errs_n2_ 0
     RHS c_u_errs_n3_ 0
     RHS c_u_errs_n4_ 0
     RHS c_u_errs_n5_ 0
     RHS c_u_errs_n6_ 0
     RHS c_u_errs_n7_ 0
     RHS c_u_errs_n8_ 0
BOUNDS
 BV BOUND v_show_0
 BV BOUND v_show_1
 BV BOUND v_show_2
 LO BOUND v_missed_0 0
 UP BOUND v_missed_0 1
 LO BOUND v_missed_1 0
 UP BOUND v_missed_1 1
 LO BOUND v_missed_2 0
 UP BOUND v_missed_2 1
 LO BOUND v_survives_0 0
 UP BOUND v_survives_0 1
 LO BOUND v_survives_1 0
 UP BOUND v_survives_1 1
 LO BOUND v_survives_2 0
 UP BOUND v_survives_2 1
 LO BOUND v_survives_3 0
 UP BOUND v_survives_3 1
 LO BOUND v_survives_4 0
 UP BOUND v_survives_4 1
 LO BOUND v_survives_5 0
 UP BOUND v_survives_5 1
 LO BOUND v_survives_6 0
 UP BOUND v_survives_6 1
ENDATA
