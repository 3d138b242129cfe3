* least-violation. The optimum is 0 exactly when the policy is realizable.
* v_weight_0: the weight of feature 0, times 3.0
* v_weight_1: the weight of feature 1, times 2.598076211353316
* v_weight_2: the weight of feature 2, times 3.0
* v_slack_0: how far state 2 falls short
* v_slack_1: how far state 3 falls short
* goal_objective: objective
* c_l_fits_0_: prefer 4 over 1 in state 2
* c_l_fits_1_: prefer 4 over 2 in state 2
* c_l_fits_2_: prefer 4 over 3 in state 2
* c_l_fits_3_: prefer 4 over 1 in state 3
* c_l_fits_4_: prefer 4 over 2 in state 3
* c_l_fits_5_: prefer 4 over 3 in state 3
* Source:     Pyomo MPS Writer
* Format:     Free MPS
*
NAME tower-3-least-violation FREE
ROWS
 N  goal_objective
 G  c_l_fits_0_
 G  c_l_fits_1_
 G  c_l_fits_2_
 G  c_l_fits_3_
 G  c_l_fits_4_
 G  c_l_fits_5_
COLUMNS
     v_weight_0 c_l_fits_0_ -1
     v_weight_0 c_l_fits_1_ 1
     v_weight_0 c_l_fits_2_ -1
     v_weight_0 c_l_fits_3_ -0.49999999999999978
     v_weight_0 c_l_fits_4_ -0.50000000000000044
     v_weight_0 c_l_fits_5_ 1
     v_weight_1 c_l_fits_3_ 1
     v_weight_1 c_l_fits_4_ -0.99999999999999967
     v_weight_2 c_l_fits_0_ 1
     v_weight_2 c_l_fits_1_ 1
     v_weight_2 c_l_fits_2_ 1
     v_weight_2 c_l_fits_3_ 1
     v_weight_2 c_l_fits_4_ 1
     v_weight_2 c_l_fits_5_ 1
     v_slack_0 goal_objective 1
     v_slack_0 c_l_fits_0_ 1
     v_slack_0 c_l_fits_1_ 1
     v_slack_0 c_l_fits_2_ 1
     v_slack_1 goal_objective 1
     v_slack_1 c_l_fits_3_ 1
     v_slack_1 c_l_fits_4_ 1
     v_slack_1 c_l_fits_5_ 1
RHS
     RHS c_l_fits_0_ 1
     RHS c_l_fits_1_ 1
     RHS c_l_fits_2_ 1
     RHS c_l_fits_3_ 1
     RHS c_l_fits_4_ 1
     RHS c_l_fits_5_ 1
BOUNDS
 FR BOUND v_weight_0
 FR BOUND v_weight_1
 FR BOUND v_weight_2
 LO BOUND v_slack_0 0
 LO BOUND v_slack_1 0
ENDATA
