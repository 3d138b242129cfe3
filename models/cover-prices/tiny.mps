* cover-prices. No lesson costs less than minus the optimum.
* v_price_0: the ray of 7 over 1 in state 2
* v_price_1: the ray of 7 over 2 in state 2
* v_price_2: the ray of 7 over 1 in state 3
* v_price_3: the ray of 7 over 2 in state 3
* v_price_4: the ray of 7 over 1 in state 4
* v_price_5: the ray of 7 over 3 in state 4
* v_price_6: the ray of 7 over 1 in state 5
* v_price_7: the ray of 7 over 2 in state 5
* v_price_8: the ray of 7 over 3 in state 5
* v_price_9: the ray of 7 over 4 in state 5
* v_price_10: the ray of 7 over 1 in state 6
* v_price_11: the ray of 7 over 5 in state 6
* goal_objective: objective
* c_u_affordable_0_: state 2 is not overpaid
* c_u_affordable_1_: state 3 is not overpaid
* c_u_affordable_2_: state 4 is not overpaid
* c_u_affordable_3_: state 5 is not overpaid
* c_u_affordable_4_: state 6 is not overpaid
* Source:     Pyomo MPS Writer
* Format:     Free MPS
*
NAME tower-6-cover-prices FREE
ROWS
 N  goal_objective
 L  c_u_affordable_0_
 L  c_u_affordable_1_
 L  c_u_affordable_2_
 L  c_u_affordable_3_
 L  c_u_affordable_4_
COLUMNS
     v_price_0 goal_objective -1
     v_price_0 c_u_affordable_0_ 1
     v_price_0 c_u_affordable_2_ 1
     v_price_0 c_u_affordable_4_ 1
     v_price_1 goal_objective -1
     v_price_1 c_u_affordable_0_ 1
     v_price_1 c_u_affordable_1_ 1
     v_price_1 c_u_affordable_2_ 1
     v_price_1 c_u_affordable_3_ 1
     v_price_1 c_u_affordable_4_ 1
     v_price_2 goal_objective -1
     v_price_2 c_u_affordable_1_ 1
     v_price_2 c_u_affordable_4_ 1
     v_price_3 goal_objective -1
     v_price_3 c_u_affordable_1_ 1
     v_price_3 c_u_affordable_4_ 1
     v_price_4 goal_objective -1
     v_price_4 c_u_affordable_2_ 1
     v_price_5 goal_objective -1
     v_price_5 c_u_affordable_2_ 1
     v_price_6 goal_objective -1
     v_price_6 c_u_affordable_3_ 1
     v_price_7 goal_objective -1
     v_price_7 c_u_affordable_3_ 1
     v_price_8 goal_objective -1
     v_price_8 c_u_affordable_3_ 1
     v_price_9 goal_objective -1
     v_price_9 c_u_affordable_3_ 1
     v_price_10 goal_objective -1
     v_price_10 c_u_affordable_4_ 1
     v_price_11 goal_objective -1
     v_price_11 c_u_affordable_4_ 1
RHS
     RHS c_u_affordable_0_ 1
     RHS c_u_affordable_1_ 1
     RHS c_u_affordable_2_ 1
     RHS c_u_affordable_3_ 1
     RHS c_u_affordable_4_ 1
BOUNDS
 LO BOUND v_price_0 0
 LO BOUND v_price_1 0
 LO BOUND v_price_2 0
 LO BOUND v_price_3 0
 LO BOUND v_price_4 0
 LO BOUND v_price_5 0
 LO BOUND v_price_6 0
 LO BOUND v_price_7 0
 LO BOUND v_price_8 0
 LO BOUND v_price_9 0
 LO BOUND v_price_10 0
 LO BOUND v_price_11 0
ENDATA
