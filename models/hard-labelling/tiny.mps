* hard-labelling. The optimum is the extended teaching dimension.
* The objective is negated: this file minimizes.
* v_label_0: the labelling holds 1
* v_label_1: the labelling holds 2
* v_label_2: the labelling holds 3
* v_exceeds_0: it needs more than 0 examples
* v_exceeds_1: it needs more than 1 example
* v_exceeds_2: it needs more than 2 examples
* v_exceeds_3: it needs more than 3 examples
* goal_objective: objective
* c_l_disagrees_0_: disagrees[0]
* c_l_disagrees_1_: disagrees[1]
* c_l_disagrees_2_: disagrees[2]
* c_l_disagrees_3_: disagrees[3]
* c_l_disagrees_4_: disagrees[4]
* c_l_disagrees_5_: disagrees[5]
* c_u_inorder_1_: in_order[1]
* c_u_inorder_2_: in_order[2]
* c_u_inorder_3_: in_order[3]
* Source:     Pyomo MPS Writer
* Format:     Free MPS
*
NAME singletons-3-hard-labelling FREE
ROWS
 N  goal_objective
 G  c_l_disagrees_0_
 G  c_l_disagrees_1_
 G  c_l_disagrees_2_
 G  c_l_disagrees_3_
 G  c_l_disagrees_4_
 G  c_l_disagrees_5_
 L  c_u_inorder_1_
 L  c_u_inorder_2_
 L  c_u_inorder_3_
COLUMNS
     v_label_0 c_l_disagrees_0_ 1
     v_label_0 c_l_disagrees_1_ 1
     v_label_0 c_l_disagrees_2_ -1
     v_label_1 c_l_disagrees_0_ 1
     v_label_1 c_l_disagrees_3_ 1
     v_label_1 c_l_disagrees_4_ -1
     v_label_2 c_l_disagrees_1_ 1
     v_label_2 c_l_disagrees_3_ 1
     v_label_2 c_l_disagrees_5_ -1
     v_exceeds_0 goal_objective -1
     v_exceeds_0 c_u_inorder_1_ -1
     v_exceeds_1 goal_objective -1
     v_exceeds_1 c_l_disagrees_2_ -1
     v_exceeds_1 c_l_disagrees_4_ -1
     v_exceeds_1 c_l_disagrees_5_ -1
     v_exceeds_1 c_u_inorder_1_ 1
     v_exceeds_1 c_u_inorder_2_ -1
     v_exceeds_2 goal_objective -1
     v_exceeds_2 c_l_disagrees_0_ -1
     v_exceeds_2 c_l_disagrees_1_ -1
     v_exceeds_2 c_l_disagrees_3_ -1
     v_exceeds_2 c_u_inorder_2_ 1
     v_exceeds_2 c_u_inorder_3_ -1
     v_exceeds_3 goal_objective -1
     v_exceeds_3 c_u_inorder_3_ 1
RHS
     RHS c_l_disagrees_0_ 0
     RHS c_l_disagrees_1_ 0
     RHS c_l_disagrees_2_ -1
     RHS c_l_disagrees_3_ 0
     RHS c_l_disagrees_4_ -1
     RHS c_l_disagrees_5_ -1
     RHS c_u_inorder_1_ 0
     RHS c_u_inorder_2_ 0
     RHS c_u_inorder_3_ 0
BOUNDS
 BV BOUND v_label_0
 BV BOUND v_label_1
 BV BOUND v_label_2
 BV BOUND v_exceeds_0
 BV BOUND v_exceeds_1
 BV BOUND v_exceeds_2
 BV BOUND v_exceeds_3
ENDATA
