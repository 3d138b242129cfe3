* likelihood-witness. A relaxation: ties pass, so the optimum is a lower bound
*     .
* v_draws_0: how often 'H' is shown
* v_draws_1: how often 'T' is shown
* goal_objective: objective
* c_l_atleast_: at_least
* c_u_atmost_: at_most
* c_l_beats_0_: be no less likely than 'heads'
* c_l_beats_1_: be no less likely than 'fair'
* c_l_beats_2_: be no less likely than 'tails'
* Source:     Pyomo MPS Writer
* Format:     Free MPS
*
NAME coins-likelihood-witness FREE
ROWS
 N  goal_objective
 G  c_l_atleast_
 L  c_u_atmost_
 G  c_l_beats_0_
 G  c_l_beats_1_
 G  c_l_beats_2_
COLUMNS
     v_draws_0 goal_objective 1
     v_draws_0 c_l_atleast_ 1
     v_draws_0 c_u_atmost_ 1
     v_draws_0 c_l_beats_0_ -0.63092975357145753
     v_draws_0 c_l_beats_1_ -1
     v_draws_0 c_l_beats_2_ 1
     v_draws_1 goal_objective 1
     v_draws_1 c_l_atleast_ 1
     v_draws_1 c_u_atmost_ 1
     v_draws_1 c_l_beats_0_ 1
     v_draws_1 c_l_beats_1_ 0.81705949251128718
     v_draws_1 c_l_beats_2_ -0.41503749927884398
RHS
     RHS c_l_atleast_ 1
     RHS c_u_atmost_ 8
     RHS c_l_beats_0_ -1.08e-07
     RHS c_l_beats_1_ -1.08e-07
     RHS c_l_beats_2_ -1.08e-07
BOUNDS
 LI BOUND v_draws_0 0
 UI BOUND v_draws_0 8
 LI BOUND v_draws_1 0
 UI BOUND v_draws_1 8
ENDATA
